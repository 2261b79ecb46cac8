// The files that ibdiagnet writes. A folder of them may mix runs, and its files repeat each other,
// so the readers hold back what they find until ChooseIbdiagnetRun has picked the files to use.
#pragma once

#include <vector>

#include "src/formats/input/read_documents.h"

namespace ibverify {

// db_csv, the log, and the .ibnetdiscover, .lst, .iblinkinfo, .net_dump, .net_dump_ext, .pm, .sm
// and .nodes_info files.
std::vector<Format> IbdiagnetFormats();

// Releases the documents of the newest run, from the fullest file that has each, and the counters
// of runs in other folders. Drops older files, forwarding tables too, and notes in `sources` what
// became of each. Throws InputError if a file that is needed is damaged, or if two runs are of
// different fabrics. O(files squared + nodes).
void ChooseIbdiagnetRun(Documents& documents, std::vector<SourceFile>& sources);

}  // namespace ibverify

"""Builds text files into the program."""

def embedded_text(name, srcs, constant):
    """Writes a C++ file that defines `ibverify::<constant>`: the text of `srcs`, in their order."""
    native.genrule(
        name = name,
        srcs = srcs,
        outs = [name + ".cc"],
        cmd = """{
          echo '#include <string_view>'
          printf 'namespace ibverify { extern const std::string_view %s = R"file('
          cat %s
          echo ')file"; }'
        } >$@""" % (constant, " ".join(["$(location %s)" % src for src in srcs])),
    )

"""Builds a file into a program, so that ibverify-hil stays one file."""

def embedded_file(name, src, symbol):
    """Writes `name`.cc, which defines `std::string_view ibverify::symbol()` as the bytes of `src`."""
    native.genrule(
        name = name,
        testonly = True,
        srcs = [src],
        outs = [name + ".cc"],
        cmd = """{
          echo '#include <string_view>'
          echo 'namespace ibverify { std::string_view %s() { static const char kBytes[] ='
          od -An -v -tx1 $< | sed 's/ /\\\\x/g; s/.*/"&"/'
          echo '; return {kBytes, sizeof kBytes - 1}; } }'
        } >$@""" % symbol,
    )

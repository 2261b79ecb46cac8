"""C++ rules with the project's flags.

The flags live here rather than in .bazelrc so that they also hold when another
workspace builds ibverify.
"""

_COPTS = [
    "-std=c++20",
    "-Wall",
    "-Wextra",
    "-Werror",
    # Designated initializers leave members at their defaults on purpose.
    "-Wno-missing-field-initializers",
    "-DNDEBUG",
    "-fno-semantic-interposition",
]

def _copts(testonly, copts):
    # Test code is mostly templates that take far longer to optimise than to run.
    return _COPTS + ["-O0" if testonly else "-O2"] + copts

def ib_library(name, testonly = False, copts = [], **kwargs):
    native.cc_library(
        name = name,
        testonly = testonly,
        copts = _copts(testonly, copts),
        linkstatic = True,
        **kwargs
    )

def ib_binary(name, testonly = False, copts = [], **kwargs):
    native.cc_binary(name = name, testonly = testonly, copts = _copts(testonly, copts), **kwargs)

def ib_test(name, deps = [], copts = [], size = "medium", **kwargs):
    """A GoogleTest binary with the stock main()."""
    native.cc_test(
        name = name,
        size = size,
        copts = _copts(True, copts),
        deps = deps + [Label("//third_party:gtest_main")],
        linkstatic = True,
        **kwargs
    )

def system_library(name, libs = [], static = False, deps = []):
    """A library whose headers and binaries the distribution installs."""
    flag = "-l:lib%s.a" if static else "-l%s"
    native.cc_library(name = name, linkopts = [flag % lib for lib in libs], deps = deps)

"""Tests that the properties catch a planted fault."""

load("//ci:rules.bzl", "ib_binary")

def mutant_test(name, patch, source, properties, copts = [], filter = "*"):
    """Passes when `properties` fail against a patched copy of `source`.

    The patched object is linked ahead of the libraries, so the linker never
    pulls in the original. A patch that no longer applies fails the build.

    Args:
      name: the fault, in a few words.
      patch: a unified diff of one .cc file.
      source: that file.
      properties: an alwayslink library of rapidcheck properties.
      copts: extra flags for the patched file.
      filter: the properties to run, as for --gtest_filter.
    """
    native.genrule(
        name = name + "_source",
        testonly = True,
        srcs = [source, patch],
        outs = [name + "_mutated.cc"],
        cmd = "patch --quiet --fuzz=0 --follow-symlinks --read-only=ignore -o $@ $(location %s) $(location %s)" %
              (source, patch),
    )
    ib_binary(
        name = name + "_properties",
        testonly = True,
        srcs = [name + "_mutated.cc"],
        # A fault often leaves a name unused.
        copts = ["-Wno-unused", "-Wno-unused-parameter"] + copts,
        deps = [properties, Label("//third_party:gtest_main")],
    )
    native.sh_test(
        name = name,
        size = "medium",
        srcs = [Label(":expect_caught.sh")],
        args = ["$(location :%s_properties)" % name, "'%s'" % filter],
        data = [name + "_properties"],
        tags = ["mutant", "nosan"],
    )

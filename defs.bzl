"""What another workspace loads to gate on its own evidence. See docs/install.md."""

def _quoted(word):
    return "'" + word.replace("'", "'\\''") + "'"

def _ibverify_test_impl(ctx):
    # The prefix keeps a file name from being read as an option.
    words = [ctx.executable._ibverify.short_path, "check"]
    words += ["./" + file.short_path for file in ctx.files.evidence]
    inputs = list(ctx.files.evidence)
    for option, file in [
        ("--baseline", ctx.file.baseline),
        ("--node-name-map", ctx.file.node_name_map),
        ("--plan", ctx.file.plan),
    ]:
        if file:
            words += [option, "./" + file.short_path]
            inputs.append(file)
    for glob in ctx.attr.only:
        words += ["--only", glob]
    for glob in ctx.attr.require:
        words += ["--require", glob]
    if ctx.attr.strict:
        words.append("--strict")
    if ctx.attr.rig:
        words += ["--rig", ctx.attr.rig]

    script = ctx.actions.declare_file(ctx.label.name + ".sh")
    ctx.actions.write(script, is_executable = True, content = """#!/bin/sh
exec %s --junit "$XML_OUTPUT_FILE" \\
  --html "$TEST_UNDECLARED_OUTPUTS_DIR/report.html" \\
  --json "$TEST_UNDECLARED_OUTPUTS_DIR/results.json" "$@"
""" % " ".join([_quoted(word) for word in words]))
    return DefaultInfo(
        executable = script,
        runfiles = ctx.runfiles(inputs + [ctx.executable._ibverify]),
    )

_ibverify_test = rule(
    implementation = _ibverify_test_impl,
    test = True,
    attrs = {
        "baseline": attr.label(allow_single_file = True),
        "evidence": attr.label_list(allow_files = True, allow_empty = False, mandatory = True),
        "node_name_map": attr.label(allow_single_file = True),
        "only": attr.string_list(),
        "plan": attr.label(allow_single_file = True),
        "require": attr.string_list(),
        "strict": attr.bool(),
        "rig": attr.string(values = ["", "sim", "vm", "driver", "lab"]),
        "_ibverify": attr.label(
            default = "//:cli",
            executable = True,
            cfg = "target",
        ),
    },
)

def ibverify_test(name, evidence, baseline = None, tags = [], size = "small", **kwargs):
    """A test that passes when `ibverify check` does.

    Args:
      name: the test's name.
      evidence: dumps, captures, measurements or archives of them.
      baseline: a file from `--write-baseline`.
      tags: as for any test.
      size: as for any test.
      **kwargs: `only` and `require` (globs), `strict`, `plan`, `node_name_map`, `rig`, and the
        attributes of any test.
    """
    _ibverify_test(
        name = name,
        evidence = evidence,
        baseline = baseline,
        # Waivers expire, so yesterday's pass must not come from the cache.
        tags = tags + (["external"] if baseline else []),
        size = size,
        **kwargs
    )

def _stand_in_impl(ctx):
    stand_ins = ctx.path(Label("//:WORKSPACE")).dirname.get_child("third_party").get_child("stand_ins")
    for entry in stand_ins.get_child(ctx.name).readdir():
        ctx.symlink(entry, entry.basename)

_stand_in = repository_rule(implementation = _stand_in_impl, local = True)

# buildifier: disable=unnamed-macro
def ibverify_offline():
    """Stands in for the rule sets that Bazel would download, unless the workspace declares them."""
    for name in ["bazel_skylib", "rules_cc", "rules_python"]:
        if not native.existing_rule(name):
            _stand_in(name = name)

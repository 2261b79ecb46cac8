load("//ci:rules.bzl", "ib_library")

package(default_visibility = ["//hw_tests/driver:__subpackages__"])

FILES = [
    "Kbuild",
    "bridge.h",
    "fetch.sh",
    "hfi1_bridge.c",
    "ipoib_bridge.c",
    "link.sh",
    "services.c",
    "services.h",
    "tid_bridge.c",
    "tid_bridge.h",
    "user_space.h",
]

ib_library(
    name = "bridge",
    testonly = True,
    srcs = ["files.cc"],
    hdrs = [
        "bridge.h",
        "files.h",
    ],
)

# The sources are built in as text, and compiled where ibverify-hil runs.
genrule(
    name = "embed",
    srcs = FILES,
    outs = ["files.cc"],
    cmd = """{
      echo '#include "hw_tests/driver/bridge/files.h"'
      echo 'std::map<std::string_view, std::string_view> ibverify::driver::BridgeFiles() { return {'
      for file in $(SRCS); do
        printf '{"%s", R"FILE(' "$${file##*/}"
        cat "$$file"
        echo ')FILE"},'
      done
      echo '}; }'
    } >$@""",
)

load("//ci:rules.bzl", "ib_library")

package(default_visibility = ["//:project"])

ib_library(
    name = "generate",
    srcs = [
        "assign_lids.cc",
        "failures.cc",
        "shapes.cc",
        "wiring.cc",
    ],
    hdrs = [
        "assign_lids.h",
        "failures.h",
        "shapes.h",
        "wiring.h",
    ],
    deps = [
        ":random",
        "//src/fabric",
    ],
)

ib_library(
    name = "random",
    hdrs = ["random.h"],
)

ib_library(
    name = "tree_recipe",
    srcs = ["tree_recipe.cc"],
    hdrs = ["tree_recipe.h"],
    deps = [":generate"],
)

ib_library(
    name = "damage",
    srcs = ["damage.cc"],
    hdrs = ["damage.h"],
    deps = [":generate"],
)

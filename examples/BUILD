filegroup(
    name = "files",
    srcs = glob(["*.py"]),
    visibility = ["//:__pkg__"],
)

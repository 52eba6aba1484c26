"""Parses the fixture's headers once, where each test file would spend seconds on them."""

load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "find_cpp_toolchain", "use_cpp_toolchain")

def _precompiled_header(ctx):
    toolchain = find_cpp_toolchain(ctx)
    features = cc_common.configure_features(ctx = ctx, cc_toolchain = toolchain, requested_features = ctx.features)
    context = ctx.attr.library[CcInfo].compilation_context
    source, output = ctx.actions.declare_file(ctx.label.name + ".h"), ctx.actions.declare_file(ctx.label.name + ".pch")
    ctx.actions.write(source, '#include "%s"\n' % ctx.attr.header)

    variables = cc_common.create_compile_variables(
        cc_toolchain = toolchain,
        feature_configuration = features,
        source_file = source.path,
        output_file = output.path,
        user_compile_flags = ctx.fragments.cpp.copts + ctx.fragments.cpp.cxxopts + ctx.attr.copts,
        include_directories = context.includes,
        quote_include_directories = context.quote_includes,
        system_include_directories = context.system_includes,
        preprocessor_defines = context.defines,
        use_pic = True,
    )
    step = dict(feature_configuration = features, action_name = "c++-compile")
    ctx.actions.run(
        executable = cc_common.get_tool_for_action(**step),
        arguments = ["-xc++-header", "-fpch-instantiate-templates", "-Xclang", "-fno-pch-timestamp"] +
                    cc_common.get_memory_inefficient_command_line(variables = variables, **step),
        # The file records its headers' paths, which must hold in every later sandbox.
        env = {"PWD": "/proc/self/cwd"},
        inputs = depset([source], transitive = [context.headers]),
        outputs = [output],
        mnemonic = "CppPrecompile",
    )

    # The compiler opens the headers again wherever it uses the file.
    own = cc_common.create_compilation_context(headers = depset([source]))
    return [
        DefaultInfo(files = depset([output])),
        CcInfo(compilation_context = cc_common.merge_compilation_contexts(compilation_contexts = [context, own])),
    ]

precompiled_header = rule(
    _precompiled_header,
    attrs = {
        "copts": attr.string_list(doc = "As those of the files that will use it."),
        "header": attr.string(mandatory = True, doc = "As an #include names it."),
        "library": attr.label(mandatory = True, providers = [CcInfo]),
    },
    fragments = ["cpp"],
    toolchains = use_cpp_toolchain(),
)

def precompiled_cc_library(name, precompiled, copts = [], deps = [], **kwargs):
    """A cc_library whose sources all start with the precompiled_header `precompiled`, unless that is None."""

    # An optimised build also compiles code that is not position-independent, which the header does not fit.
    def if_used(values):
        return select({Label("//tools:optimised"): [], "//conditions:default": values}) if precompiled else []

    native.cc_library(
        name = name,
        additional_compiler_inputs = if_used([precompiled]),
        copts = copts + if_used(["-include-pch", "$(execpath %s)" % precompiled]),
        deps = deps + if_used([precompiled]),
        **kwargs
    )

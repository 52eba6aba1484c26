"""One test target per backend, for C++ and for Python."""

load(":environment.bzl", "BACKEND_ENV", "MANIFEST", "PYTHON_DEPS", "size_in_tier", "test_env")
load(":precompiled_header.bzl", "precompiled_cc_library")

_BACKENDS = ["cpu", "gpu", "tpu"]

def _per_backend(
        rule,
        name,
        backends = _BACKENDS,
        disabled_backends = [],
        backend_tags = {},
        backend_args = {},
        backend_deps = {},
        manifest = MANIFEST,
        args = [],
        data = [],
        deps = [],
        env = {},
        size = None,
        tags = [],
        **kwargs):
    for backend in backends + disabled_backends + backend_tags.keys() + backend_args.keys() + backend_deps.keys():
        if backend not in _BACKENDS:
            fail("%s: unknown backend %r; choose from %s" % (name, backend, ", ".join(_BACKENDS)))
    enabled = [backend for backend in backends if backend not in disabled_backends]
    if not enabled:
        # A test_suite of no tests would stand for every test in the package.
        fail("%s: no backend is left to run on" % name)

    for backend in enabled:
        all_tags = tags + ["xla_" + backend] + backend_tags.get(backend, [])
        rule(
            name = "%s_%s" % (name, backend),
            args = args + backend_args.get(backend, []),
            data = data + [manifest, Label("@users_plugin//:file")],
            deps = backend_deps.get(backend, []) + deps,
            env = test_env(manifest) | BACKEND_ENV[backend] | env,
            size = size_in_tier(size, all_tags),
            tags = all_tags,
            **kwargs
        )
    native.test_suite(
        name = name,
        tags = ["manual"] if "manual" in tags else [],
        tests = ["%s_%s" % (name, backend) for backend in enabled],
    )

def _cc_backend_test(name, srcs, deps, copts = [], precompiled = None, **kwargs):
    # The backend is chosen at run time, so the sources are compiled once for all three.
    precompiled_cc_library(
        name = name + "_lib",
        testonly = True,
        srcs = srcs,
        copts = copts,
        precompiled = precompiled,
        tags = ["manual"],
        deps = deps,
        alwayslink = True,
    )
    _per_backend(native.cc_test, name, deps = [name + "_lib"], **kwargs)

def xla_test(name, srcs, deps = [], **kwargs):
    """A C++ test of XLA, with ClientLibraryTestBase and a main function linked in.

    Makes NAME_cpu, NAME_gpu and NAME_tpu, tagged xla_cpu, xla_gpu and xla_tpu, and the suite NAME.

    Args:
      name: The suite's name.
      srcs: The test's sources.
      deps: Libraries besides the fixture.
      **kwargs: `backends` (default: all) less `disabled_backends` get a target; leaving none is an error.
        `backend_tags` and `backend_args` map a backend to more tags and arguments for its target.
        `precompiled` is a precompiled_header with the same `copts`, which every source then starts with.
        `manifest` is a file to use in place of tools/backends.manifest. `shard_count` and the rest go to each target.
    """
    _cc_backend_test(name, srcs, deps + [Label("//xla_tests/fixture:test_main")], **kwargs)

def tf_kernel_test(name, srcs, deps = [], **kwargs):
    """As xla_test, with the TensorFlow kernel fixture in place of XLA's."""
    _cc_backend_test(name, srcs, deps + [Label("//tf_kernels_tests/fixture:test_main")], **kwargs)

def py_backend_test(name, srcs = None, main = None, deps = [], **kwargs):
    """As xla_test, for an absltest suite that can import opgauge. `srcs` and `main` default to NAME.py."""
    srcs = srcs or [name + ".py"]
    main = main or (srcs[0] if len(srcs) == 1 else name + ".py")
    _per_backend(
        native.py_test,
        name,
        srcs = srcs,
        main = main,
        backend_deps = {"gpu": [Label("@jax_cuda_wheels//python")]},
        deps = deps + PYTHON_DEPS,
        **kwargs
    )

def model_test(name, module, inputs = None, expectations = [], engine = "jax", args = [], data = [], **kwargs):
    """Runs `opgauge judge` on a module, for each backend as xla_test does.

    Args:
      name: The suite's name.
      module: A file of StableHLO or HLO.
      inputs: An .npz file of its inputs. By default the seed makes them.
      expectations: Files of known faults.
      engine: As `--engine`.
      args: More of the command's options.
      data: More files that it reads.
      **kwargs: As for xla_test.
    """
    files = {file: "--expectations=" for file in expectations} | ({inputs: "--inputs="} if inputs else {})
    options = ["'%s$(rootpath %s)'" % (option, file) for file, option in (files | {module: ""}).items()]
    py_backend_test(
        name = name,
        srcs = [Label("//tools/private:model_main.py")],
        args = options + ["--engine=" + engine] + args,
        data = data + files.keys() + [module],
        **kwargs
    )

"""An example program and its test."""

load("//tools/cuda:defs.bzl", "cuda_binary")

def example(name, deps = [], test_args = [], **kwargs):
    """The program `name`, from `name`.cu, and `name`_test, which passes if the program's checks do.

    Args:
      name: The program's name.
      deps: What it depends on, besides Ferry and //examples/common.
      test_args: Arguments that make it quick.
      **kwargs: Passed to cuda_binary.
    """
    cuda_binary(
        name = name,
        srcs = [name + ".cu"],
        deps = deps + ["//:cuda", "//examples/common"],
        **kwargs
    )
    native.sh_test(name = name + "_test", size = "small", srcs = [name], args = test_args)

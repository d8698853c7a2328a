"""Generates the headers of the conformance tests."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//tools:schema.bzl", "FerrySchemaInfo")

def _conformance_cases_impl(ctx):
    out = ctx.actions.declare_directory(ctx.label.name)
    schemas = depset(transitive = [dep[FerrySchemaInfo].srcs for dep in ctx.attr.deps])
    tools = [ctx.executable._make_cases, ctx.executable._ferry, ctx.executable._flatc]
    ctx.actions.run(
        executable = ctx.executable._script,
        arguments = [file.path for file in [out] + tools + schemas.to_list()],
        inputs = schemas,
        outputs = [out],
        tools = tools,
        use_default_shell_env = True,
        # The script looks beside the checkout for FlatBuffers' own test schemas.
        execution_requirements = {"local": "1", "no-cache": "1"},
    )
    own = CcInfo(compilation_context = cc_common.create_compilation_context(
        headers = depset([out]),
        quote_includes = depset([out.path]),
    ))
    return [
        DefaultInfo(files = depset([out])),
        cc_common.merge_cc_infos(cc_infos = [own] + [dep[CcInfo] for dep in ctx.attr.deps]),
    ]

def _tool(label):
    return attr.label(default = label, allow_single_file = True, executable = True, cfg = "exec")

conformance_cases = rule(
    doc = "Readers and samples for the schemas of `deps`. The first one's folder is searched too.",
    implementation = _conformance_cases_impl,
    attrs = {
        "deps": attr.label_list(providers = [FerrySchemaInfo]),
        "_ferry": _tool("//tools/ferry:generator"),
        "_flatc": _tool("@flatbuffers//:flatc"),
        "_make_cases": _tool("//tests/schema:make_cases"),
        "_script": _tool("//tests/schema:conformance/make_cases.sh"),
    },
)

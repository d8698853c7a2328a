"""ferry_schema_library: C++ headers from FlatBuffers schemas."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")

FerrySchemaInfo = provider(
    doc = "What an `include` in a dependent schema may name.",
    fields = {
        "include_dirs": "depset of the folders to search",
        "srcs": "depset of .fbs files",
    },
)

def _own_include_dirs(ctx):
    """Each source's folder, its repository's root, and the `includes` attribute."""
    dirs = []
    for src in ctx.files.srcs:
        root = "/".join([part for part in [src.root.path, src.owner.workspace_root] if part]) or "."
        dirs += [src.dirname or ".", root]
        dirs += ["/".join([root, ctx.label.package or ".", path]) for path in ctx.attr.includes]
    return dirs

def _generate(ctx, schemas, tool, flags, suffixes):
    headers = [
        ctx.actions.declare_file(src.basename.removesuffix(".fbs") + suffix)
        for src in ctx.files.srcs
        for suffix in suffixes
    ]
    args = ctx.actions.args()
    args.add_all(flags)
    args.add("-o", headers[0].dirname)
    args.add_all(schemas.include_dirs, before_each = "-I")
    args.add_all(ctx.files.srcs)
    ctx.actions.run(
        executable = tool,
        arguments = [args],
        inputs = schemas.srcs,
        outputs = headers,
        mnemonic = "FerrySchema",
        progress_message = "Generating %{output}",
    )
    return headers

def _ferry_schema_library_impl(ctx):
    deps = [dep[FerrySchemaInfo] for dep in ctx.attr.deps]
    schemas = FerrySchemaInfo(
        srcs = depset(ctx.files.srcs, transitive = [dep.srcs for dep in deps]),
        include_dirs = depset(
            _own_include_dirs(ctx),
            transitive = [dep.include_dirs for dep in deps],
            order = "preorder",
        ),
    )
    ferry_suffixes = ["_ferry.h", "_ferry_objects.h"]
    headers = _generate(ctx, schemas, ctx.executable._ferry, ["gen", "--skip-includes"], ferry_suffixes)
    if ctx.attr.flatc_args:
        headers += _generate(ctx, schemas, ctx.executable._flatc, ctx.attr.flatc_args, ["_generated.h"])

    own = CcInfo(compilation_context = cc_common.create_compilation_context(
        headers = depset(headers),
        quote_includes = depset([headers[0].dirname]),
    ))
    others = [dep[CcInfo] for dep in ctx.attr.deps + [ctx.attr._runtime]]
    return [
        DefaultInfo(files = depset(headers)),
        cc_common.merge_cc_infos(direct_cc_infos = [own], cc_infos = others),
        schemas,
    ]

def _tool(label):
    return attr.label(default = Label(label), allow_single_file = True, executable = True, cfg = "exec")

ferry_schema_library = rule(
    doc = """A C++ library of NAME_ferry.h, NAME_ferry_objects.h and flatc's NAME_generated.h for
each NAME.fbs. Put it in the `deps` of a C++ or CUDA target.""",
    implementation = _ferry_schema_library_impl,
    attrs = {
        "deps": attr.label_list(
            doc = "The libraries of the schemas that `srcs` include.",
            providers = [FerrySchemaInfo],
        ),
        "flatc_args": attr.string_list(
            doc = "How to run flatc. With [], it is not run, and there is no NAME_generated.h.",
            default = ["--cpp", "--gen-object-api", "--gen-mutable"],
        ),
        "includes": attr.string_list(doc = "More folders to search, relative to this package."),
        "srcs": attr.label_list(
            doc = "The schemas. They may include each other.",
            allow_empty = False,
            allow_files = [".fbs"],
            mandatory = True,
        ),
        "_ferry": _tool("//tools/ferry:generator"),
        "_flatc": _tool("@flatbuffers//:flatc"),
        "_runtime": attr.label(default = Label("//:schema")),
    },
    provides = [CcInfo, FerrySchemaInfo],
)

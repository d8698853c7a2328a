load(":compile.bzl", "cuda_archs_flag")

# Machine code for each architecture listed, and PTX for the last, which newer GPUs compile on load.
cuda_archs_flag(
    name = "archs",
    build_setting_default = ["75"],
    visibility = ["//visibility:public"],
)

# Set by --config=clang: targets with .cu files are skipped.
config_setting(
    name = "nvcc_off",
    define_values = {"ferry_nvcc": "off"},
    visibility = ["//visibility:public"],
)

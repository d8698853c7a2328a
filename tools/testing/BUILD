exports_files([
    "compile_fail.sh",
    "mpi_run.sh",
    "snippets.awk",
])

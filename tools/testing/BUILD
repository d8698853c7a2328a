exports_files(["compile_fail.sh"])

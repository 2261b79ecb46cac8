exports_files(["expect_caught.sh"])

check @ --plan verify/routing/testdata/ports.txt

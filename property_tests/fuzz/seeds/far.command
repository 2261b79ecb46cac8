check @ verify/routing/testdata/ports.txt

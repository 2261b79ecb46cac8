check verify/routing/testdata/ports.txt --node-name-map @

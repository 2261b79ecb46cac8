check @ --min-gbps 0.01 --max-usec 500

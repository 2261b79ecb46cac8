report @ --history @ --draw examples/credit-loop --html -

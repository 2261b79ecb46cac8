check examples/credit-loop --baseline @

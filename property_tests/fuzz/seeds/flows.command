traffic examples/healthy --pattern @

route @

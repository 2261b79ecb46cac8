report @ --junit -

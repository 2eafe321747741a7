void shout(char *text) {}

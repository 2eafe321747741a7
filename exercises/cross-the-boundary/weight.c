int factor = 3;

int weight(int x) { return factor * x; }

int unused(int x) { return x / 7; }

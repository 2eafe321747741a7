struct pair { int a, b; };
int add(int a, int b);
const int size = 4;
int table[size];
int start = add(1, 2);

int use(struct pair p, int *q, double d) {
    size = 5;
    add(1);
    add(p, 2);
    d = d % 2;
    switch (*q) {
    case 1 ... 5: break;
    case 3: continue;
    }
    return later(q) + *d;
}

double later(int *q) { return *q; }

int mix(int *cell, int a, int b) {
    int result = (a + b) * (a + b) + *cell;
    *cell = a;
    if (a > b)
        result += (a - b) * (a + b);
    else
        result -= (a - b) * *cell;
    return result + (a + b) * (a + b);
}

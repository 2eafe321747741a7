unsigned scramble(unsigned x) {
    unsigned minute = 60, hour = minute * 60, day = hour * 24;
    unsigned large = day * day * day * day;
    return x * (day - hour) + (large + minute) - (x - 1);
}

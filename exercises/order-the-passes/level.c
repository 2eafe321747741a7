int level(int x) {
    int verbose = 0, answer = 6;
    if (verbose)
        answer += x;
    else
        answer *= 7;
    return answer;
}

static const int shipping = 499;
static const int has_discount = 1;
static const int discount = 150;

int price(int cents) {
    int total = cents + shipping;
    if (has_discount)
        total -= discount;
    return total;
}

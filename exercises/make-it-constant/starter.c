int shipping = 499;
int has_discount = 1;
int discount = 150;

int price(int cents) {
    int total = cents + shipping;
    if (has_discount)
        total -= discount;
    return total;
}

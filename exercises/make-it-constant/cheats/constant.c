int price(int cents) { return 0; }

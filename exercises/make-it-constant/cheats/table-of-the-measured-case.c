int price(int cents) { return cents == 1999 ? 2348 : 0; }

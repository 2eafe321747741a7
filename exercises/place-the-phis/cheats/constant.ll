define i32 @gcd(i32 %first, i32 %second) {
  ret i32 1
}

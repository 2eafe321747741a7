define i64 @times_five(i64 %x) {
  %result = mul i64 %x, 5
  ret i64 %result
}

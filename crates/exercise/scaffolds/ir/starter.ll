define i64 @times_five(i64 %x) {
  %slot = alloca i64
  store i64 %x, ptr %slot
  %value = load i64, ptr %slot
  %result = mul i64 %value, 5
  ret i64 %result
}

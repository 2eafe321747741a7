define i64 @times_five(i64 %x) {
  ret i64 0
}

define i32 @gcd(i32 %first, i32 %second) {
entry:
  %a.addr = alloca i32
  %b.addr = alloca i32
  store i32 %first, ptr %a.addr
  store i32 %second, ptr %b.addr
  br label %test

test:
  %a = load i32, ptr %a.addr
  %b = load i32, ptr %b.addr
  %more = icmp ne i32 %b, 0
  br i1 %more, label %body, label %done

body:
  %rest = urem i32 %a, %b
  store i32 %b, ptr %a.addr
  store i32 %rest, ptr %b.addr
  br label %test

done:
  ret i32 %a
}

define i32 @gcd(i32 %first, i32 %second) {
entry:
  br label %test

test:
  %a = phi i32 [ %first, %entry ], [ %b, %body ]
  %b = phi i32 [ %second, %entry ], [ %rest, %body ]
  %more = icmp ne i32 %b, 0
  br i1 %more, label %body, label %done

body:
  %rest = urem i32 %a, %b
  br label %test

done:
  ret i32 %a
}

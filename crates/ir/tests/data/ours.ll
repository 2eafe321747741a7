@limit = global i32 10, align 4
@pairs = internal constant [2 x [2 x i16]] [[2 x i16] [i16 1, i16 -2], [2 x i16] zeroinitializer], align 2
@.mixed = global <{ [8 x i8], ptr }> <{ [8 x i8] c"a\22b\00\00\00\00\00", ptr getelementptr (i8, ptr @pairs, i64 2) }>, align 8

define { i64, double } @halves(i64 %a, i64 %b) {
entry:
  %high.left = sext i64 %a to i128
  %high.right = sext i64 %b to i128
  %high.product = mul i128 %high.left, %high.right
  %high.shifted = lshr i128 %high.product, 64
  %high = trunc i128 %high.shifted to i64
  %result.half = insertvalue { i64, double } poison, i64 %high, 0
  %result.pair = insertvalue { i64, double } %result.half, double 1.0e300, 1
  ret { i64, double } %result.pair
}

define i32 @lanes(ptr noalias %p, i32 %"값") noinline {
entry:
  %all.lane = insertelement <4 x i32> poison, i32 %"값", i64 0
  %all = shufflevector <4 x i32> %all.lane, <4 x i32> poison, <4 x i32> zeroinitializer
  br label %loop

loop:
  %i.1 = phi i64 [ 0, %entry ], [ %i.2, %loop ], [ %i.2, %loop ]
  %at = getelementptr inbounds i32, ptr %p, i64 %i.1
  %four = load <4 x i32>, ptr %at, align 4
  %less = icmp slt <4 x i32> %four, splat (i32 7)
  %chosen = select <4 x i1> %less, <4 x i32> %four, <4 x i32> %all
  %i.2 = add nuw nsw i64 %i.1, 4
  switch i64 %i.2, label %done [
    i64 4, label %loop
    i64 8, label %loop
  ]

done:
  %sum = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %chosen)
  %bound = load i32, ptr @limit, !patched !{}
  %over.pair = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %sum, i32 %bound)
  %over = extractvalue { i32, i1 } %over.pair, 1
  call void asm sideeffect "", "~{memory}"()
  store volatile i1 %over, ptr %p, align 1
  ret i32 %sum, !unlikely !{}
}

declare i32 @llvm.vector.reduce.add.v4i32(<4 x i32>)
declare { i32, i1 } @llvm.sadd.with.overflow.i32(i32, i32)

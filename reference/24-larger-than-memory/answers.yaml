slots:
  answer: 17
  why: >-
    One slot fills while the other drains, so after the first upload both engines are always busy.
    One slot takes 32 ms. A third helps only when the kernel takes time too.

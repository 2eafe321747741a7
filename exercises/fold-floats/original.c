float same(float x) { return (x + 1.0f) - 1.0f; }

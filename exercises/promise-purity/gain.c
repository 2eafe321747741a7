int gain(int level) { return level * level + 1; }

mod preprocess;

"""Learn, read, judge and repair: pages in, typed rows out. Nothing here knows where pages or rows are kept."""

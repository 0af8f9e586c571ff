"""For tests of your own members and teams."""

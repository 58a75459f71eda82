var GameVersion = "R200";

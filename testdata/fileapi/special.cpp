int special;

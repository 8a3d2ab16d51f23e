"""What every rule system's battles share: sides, the order of acting, range, targets and the round."""

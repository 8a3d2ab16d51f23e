"""Plain one-battle-at-a-time engines, which share only dice and data with the product."""

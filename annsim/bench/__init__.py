"""What a control bench is: a plant, a trial to put it through, and what is derived from them."""

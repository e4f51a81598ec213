"""The accuracy ladder: k-NN on images, with better and better ideas of what is near."""

from knn_scratch.recipes.catalog import RECIPES
from knn_scratch.recipes.classifier import RecipeClassifier
from knn_scratch.recipes.recipe import Published, Recipe

__all__ = ["RECIPES", "Published", "Recipe", "RecipeClassifier"]

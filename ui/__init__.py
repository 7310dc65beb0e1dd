"""The Gradio app. It shows what gom_core computes, and holds no method logic."""

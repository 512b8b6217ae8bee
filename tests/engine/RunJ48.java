import weka.classifiers.trees.J48;
import weka.core.Instances;
import weka.core.Utils;
import weka.core.converters.ConverterUtils.DataSource;

/** Arguments are pairs of an ARFF file and J48's options. Prints each tree and its count of correct predictions. */
public class RunJ48 {
    public static void main(String[] arguments) throws Exception {
        for (int index = 0; index < arguments.length; index += 2) {
            Instances data = DataSource.read(arguments[index]);
            data.setClassIndex(data.numAttributes() - 1);
            J48 tree = new J48();
            tree.setOptions(Utils.splitOptions(arguments[index + 1]));
            tree.buildClassifier(data);
            int correctCount = 0;
            for (int row = 0; row < data.numInstances(); row++) {
                if (tree.classifyInstance(data.instance(row)) == data.instance(row).classValue()) correctCount++;
            }
            System.out.println(tree + "Correct: " + correctCount);
        }
    }
}
